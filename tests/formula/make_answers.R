# Writes R's answers for the tests in this folder. Run it from here: Rscript make_answers.R
icuSetCollate(locale = "en_US")
table <- read.csv("table.csv", check.names = FALSE)
table$size <- ordered(table$size, c("small", "unused", "mid", "big", "huge", "vast"))

formulas <- r"---(y ~ 1
y ~ x + hp
y ~ .
y ~ . - Solar.R - h
y ~ . + x:hp
y ~ (. - g - h - size - paid)^2
log(Solar.R) ~ .
log(`Solar.R`) ~ . - g
`my dose` ~ x
y^2 ~ x
y - x ~ hp
y - x ~ .
I(y/x) ~ hp
sqrt(y) ~ log(Solar.R)
log(y) ~ y
paid ~ x
y ~ hp + I(hp^2)
y ~ I(hp**9)
y ~ I(-x^2) + I(2^-x) + I(x^2^0.5) + I(-hp %% 7) + I(-hp %/% 7)
y ~ I((x+hp)*.50/1e5) + I(x*2L) + I(pi*x)
y ~ x + x + `x`
y ~ x - 1
y ~ 0 + x
y ~ -1 + x + 1
y ~ x - 0
y ~ hp + (x - 1)
y ~ x - hp
y ~ x:hp + cyl
y ~ hp:x + x
y ~ x * hp * cyl - x:hp:cyl
y ~ (x + hp + cyl + g)^3
y ~ (x + g)^9
y ~ g
y ~ 0 + g
y ~ 0 + x + g + h
y ~ 0 + x:g + h
y ~ 0 + x:g
y ~ g * h
y ~ g:h
y ~ 0 + g:h
y ~ g + g:h
y ~ x:g
y ~ x + x:g
y ~ x:hp + x:g
y ~ g/x
y ~ (g + h)/x
y ~ x %in% g
y ~ x + x %in% (g + h)
y ~ x * g * paid
y ~ paid
y ~ 0 + paid
y ~ paid:x
y ~ I(paid + 1) + as.numeric(paid)
y ~ size
y ~ 0 + size
y ~ size * x
y ~ as.numeric(size) + I(size >= "big")
y ~ ordered(cyl)
y ~ factor(size, ordered = FALSE)
y ~ factor(cyl)
y ~ as.factor(cyl) * x
y ~ 0 + factor(`my dose`)
y ~ factor(cyl * x > 20)
y ~ factor(paid)
y ~ factor(g, levels = c("C", "a", "B"))
y ~ factor(cyl, labels = c('few', 'some', 'many'))
y ~ factor(cyl, c(10, 4, 6), c("big", "small", "small"))
y ~ relevel(factor(g), ref = "C") + relevel(factor(cyl), 3)
y ~ I(Solar.R > 3)
y ~ I(x > 100)
y ~ I(g == "a") + I(g %in% c("B", "C")) + I(!paid & x < 3)
y ~ is.na(Solar.R) + ifelse(is.na(Solar.R), 0, Solar.R)
y ~ ifelse(x > 3, "High", "low")
y ~ ifelse(x > 3, log(x - 3), NA)
y ~ I((cyl - 4)/(cyl - 4) * x)
y ~ scale(Solar.R)
y ~ scale(x, center = FALSE) + scale(hp, scale = F) + scale(cyl, 5, 2)
y ~ I(x - mean(x)) + I(hp/sd(hp)) + I(Solar.R > median(Solar.R, na.rm = TRUE))
y ~ I((x - min(x))/max(x))
y ~ poly(x, 1)
y ~ poly(hp, 5) + Solar.R
y ~ poly(x, 2) * h
y ~ poly(x, 2):poly(hp, deg = 2)
y ~ poly(hp, degree = 3, raw = TRUE)
y ~ log(x, 2) + log(base = 3, hp) + log2(cyl) + log10(x) + log1p(x) + exp(x) + sqrt(hp)
y ~ sin(x) + cos(x) + tan(x) + asin(x/5) + acos(x/5) + atan(x)
y ~ abs(x - 3) + sign(x - 3) + floor(x) + ceiling(x) + pmin(x, 3) + pmax(x, cyl/2)
y ~ round(x) + round(hp/20, 1) + round(-hp, -1))---"

conditions <- r"---(hp >= 100 & x < 3.5
hp > 200 | x < 2 & paid
!paid | x > 4
!x > 3
g == "a"
g != 'B' & h == "U"
g < "B"
size > "mid"
cyl == "6"
paid
paid == FALSE
Solar.R > 5
!(Solar.R > 5)
Solar.R > 5 | x > 0
!(Solar.R > 5 & x < 0)
!is.na(Solar.R) & !is.na(h)
cyl %in% c(4, 10)
cyl %in% 5:10
!h %in% c("U")
h %in% c("U", NA)
`my dose` == 0.5
-x^2 < -9
hp %% 2 == 1
log(x - 3) < 0
x > mean(x))---"

lines <- function(text) strsplit(text, "\n")[[1]]
joined <- function(x) paste(x, collapse = ";")
save <- function(rows, file) write.table(do.call(rbind, rows), file, FALSE, FALSE, "\t", row.names = FALSE)

# A column's values are kept as one sum, in which every row has a different weight.
save(lapply(lines(formulas), function(formula) {
  fit <- suppressWarnings(lm(as.formula(formula), table))
  X <- model.matrix(fit)
  term <- attr(X, "assign")
  values <- cbind(model.response(fit$model), X[, term > 0, drop = FALSE])
  c(formula = formula, response = names(fit$model)[1], intercept = sum(term == 0),
    dropped = joined(fit$na.action - 1), names = joined(colnames(X)[term > 0]),
    terms = joined(labels(terms(fit))[term]),
    sums = joined(signif(colSums(values * sqrt(seq_len(nrow(X)))), 12)))
}), "formulas.tsv")

save(lapply(lines(conditions), function(condition) {
  c(condition = condition, rows = joined(which(suppressWarnings(eval(str2lang(condition), table))) - 1))
}), "conditions.tsv")
