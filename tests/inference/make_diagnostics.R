# Writes r_diagnostics.tsv. From this folder, with R and car installed: Rscript make_diagnostics.R
cases <- list(
  c("mpg ~ wt + hp + disp", ""),
  c("mpg ~ wt + hp + disp", "qsec"),
  c("mpg ~ poly(hp, 2) + factor(cyl) + log(wt)", ""),
  c("mpg ~ wt * factor(gear) + hp", "drat"),
  c("mpg ~ 0 + wt + hp + factor(am)", ""),
  c("mpg ~ wt + I(2 * wt) + hp", "")
)
lines <- c()
for (case in cases) {
  w <- if (case[2] == "") NULL else mtcars[[case[2]]]
  fit <- lm(as.formula(case[1]), mtcars, weights = w)
  rows <- c(1, 17, 20, 31)
  answers <- suppressWarnings(suppressMessages(list(
    coef = coef(fit), vcov = vcov(fit), rstudent = rstudent(fit)[rows], dffits = dffits(fit)[rows],
    se.fit = predict(fit, mtcars[rows, ], se.fit = TRUE)$se.fit,
    vif = if (!anyNA(coef(fit))) t(car::vif(fit)),
    anova = t(as.matrix(anova(update(fit, mpg ~ 1), fit, update(fit, . ~ . + carb))))
  )))
  for (name in names(answers)) {
    if (length(answers[[name]])) {
      values <- paste(sprintf("%.12g", answers[[name]]), collapse = " ")
      lines <- c(lines, paste(case[1], case[2], name, values, sep = "\t"))
    }
  }
}
writeLines(lines, "r_diagnostics.tsv")
