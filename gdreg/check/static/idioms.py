"""The ways in which code spells an operation, as patterns for the text that `ast.unparse` gives."""

SQUARE = (
    r"\*\* 2|square\(|pow(er)?\(|\b(?P<squared>[^\W\d]\w*)(\.T)?( @ | \* |\.dot\(|, )(?P=squared)\b"
    r"|\((?P<error>[^,\n]+ - [^,\n]+?)(\)(\.T)?( @ | \* |\.dot)\(|, )(?P=error)\)"
)
TOTAL = r"sum\(|mean\(|average\(|dot\(| @ "
SOLVING = r"inv\(|solve\(|lstsq\(|\.I\b"
STATISTIC = r"mean\(|std\(|min\(|max\(|fit_transform\("  # by which a column may be scaled
JOINING_ONES = r"(stack|concatenate|append)\(.*ones|c_\[.*ones|insert\(\w+, 0, (values=)?1\b"
SHUFFLE = r"shuffle\(|permutation\(|sample\("
DRAW = r"(randint|choices?|randrange|integers|sample)\("
