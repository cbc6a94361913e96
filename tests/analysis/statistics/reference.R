# Writes reference.json: simulated inputs, and what R makes of them. Run it from this folder:
#   Rscript reference.R
# It needs jsonlite, lme4, lmerTest, effectsize, coin, rstatix and psych.
set.seed(20)
cases <- list()

# `call` and `args` are those of analysis.statistics. An estimate is c(value, low, high).
case <- function(title, call, args, ..., pair = NULL) {
  expected <- lapply(list(...), function(x) unname(as.numeric(unlist(x))))
  cases[[title]] <<- c(list(call = call, args = args, expected = expected), if (!is.null(pair)) list(pair = pair))
}
likert <- function(n, mean) pmin(5, pmax(1, round(rnorm(n, mean, 1.2))))
smooth <- function(n, mean, sd = 1) round(rnorm(n, mean, sd), 4)
estimate <- function(table) c(table[[which(names(table) == "CI") - 1]][1], table$CI_low[1], table$CI_high[1])
eta <- function(f, df, df2) estimate(effectsize::F_to_eta2(f, df, df2, alternative = "two.sided"))
long <- function(groups) data.frame(y = unlist(groups), g = factor(rep(seq_along(groups), lengths(groups))))

# Means ------------------------------------------------------------------------------------------------------
a <- c(smooth(23, 3.4), NA); b <- smooth(40, 2.6, 2); after <- a - smooth(24, 0.5); after[3] <- NA
both <- complete.cases(a, after)
t_case <- function(name, call, args, test, difference, effect) {
  case(name, call, args, statistic = test$statistic, df = test$parameter, p = test$p.value,
       difference = c(difference, test$conf.int), effect = effect)
}
gap <- mean(a, na.rm = TRUE) - mean(b)
t_case("Student", "student_t", list(a, b), t.test(a, b, var.equal = TRUE), gap,
       estimate(effectsize::cohens_d(na.omit(a), b)))
welch <- t.test(a, b)
noncentral <- sapply(c(0.975, 0.025), function(tail) {
  uniroot(function(nc) pt(welch$statistic, welch$parameter, nc) - tail, c(-3, 7), tol = 1e-10)$root
})
d <- effectsize::cohens_d(na.omit(a), b, pooled_sd = FALSE)$Cohens_d
t_case("Welch", "welch_t", list(a, b), welch, gap, c(d, noncentral * d / welch$statistic))
paired <- t.test(after, a, paired = TRUE)
t_case("paired", "paired_t", list(after, a), paired, paired$estimate,
       estimate(effectsize::cohens_d(after[both], a[both], paired = TRUE)))
t_case("one sample", "one_sample_t", list(b, 3), t.test(b - 3), mean(b) - 3, estimate(effectsize::cohens_d(b, mu = 3)))
case("90% interval", "welch_t", list(a = a, b = b, alpha = 0.1),
     difference = c(gap, t.test(a, b, conf.level = 0.9)$conf.int))
for (is_paired in c(FALSE, TRUE)) {
  first <- if (is_paired) after else a; second <- if (is_paired) a else b
  sides <- list(t.test(first, second, mu = -1.2, alternative = "greater", paired = is_paired),
                t.test(first, second, mu = 1.2, alternative = "less", paired = is_paired))
  weaker <- sides[[which.max(sapply(sides, `[[`, "p.value"))]]
  interval <- t.test(first, second, conf.level = 0.9, paired = is_paired)$conf.int
  case(paste("equivalence", if (is_paired) "paired" else "independent"), "equivalence",
       list(first, second, 1.2, is_paired), statistic = weaker$statistic, df = weaker$parameter,
       p = weaker$p.value, difference = c(mean(interval), interval))
}

groups <- list(likert(29, 3.6), likert(32, 2.6), likert(18, 3.2))
for (equal in c(TRUE, FALSE)) {
  test <- oneway.test(y ~ g, long(groups), var.equal = equal)
  case(if (equal) "ANOVA" else "Welch ANOVA", if (equal) "anova" else "welch_anova", list(groups),
       statistic = test$statistic, df = test$parameter[1], df2 = test$parameter[2], p = test$p.value,
       effect = eta(test$statistic, test$parameter[1], test$parameter[2]))
}
baselines <- lapply(groups, function(y) round(0.5 * y + rnorm(length(y)), 2)); baselines[[2]][5] <- NA
frame <- cbind(long(groups), x = unlist(baselines))
test <- anova(lm(y ~ x + g, frame))
case("ANCOVA of three", "ancova", list(groups, baselines), statistic = test["g", "F value"], df = 2,
     df2 = test["Residuals", "Df"], p = test["g", "Pr(>F)"], effect = eta(test["g", "F value"], 2, test["Residuals", "Df"]))
model <- lm(y ~ x + I(g == 1), frame[frame$g != 3, ]); row <- coef(summary(model))[3, ]
case("ANCOVA of two", "ancova", list(groups[1:2], baselines[1:2]), statistic = row[3], df = model$df.residual,
     p = row[4], difference = c(row[1], confint(model)[3, ]), effect = eta(row[3]^2, 1, model$df.residual))

person <- rnorm(21)
columns <- lapply(1:4, function(k) pmin(5, pmax(1, round(2.4 + person + k / 4 + rnorm(21, 0, k / 3)))))
columns[[2]][7] <- NA
wide <- na.omit(do.call(cbind, columns))
test <- anova(lm(wide ~ 1), X = ~1, test = "Spherical")
epsilon <- as.numeric(sub(".*: *", "", grep("Greenhouse", attr(test, "heading"), value = TRUE)))
case("repeated ANOVA", "repeated_anova", list(columns), statistic = test$F[1], p = test$`G-G Pr`[1],
     df = 3 * epsilon, df2 = 57 * epsilon)

# Ranks ------------------------------------------------------------------------------------------------------
doubled_tail <- function(test) min(1, 2 * min(coin::pvalue(test("less")), coin::pvalue(test("greater"))))
# effectsize's interval ignores ties. wilcox.test allows for them, and r over its z is the standard error.
tied_biserial <- function(x, y, paired) {
  test <- wilcox.test(x, y, paired = paired, exact = FALSE, correct = FALSE)
  r <- 2 * test$statistic / (if (paired) choose(sum(x != y) + 1, 2) else length(x) * length(y)) - 1
  tanh(atanh(r) + c(0, -1, 1) * qnorm(0.975) * abs(r / qnorm(test$p.value / 2)))
}
x <- smooth(24, 1); y <- smooth(31, 0.3)
test <- wilcox.test(x, y, conf.int = TRUE)
case("Mann-Whitney exact", "mann_whitney", list(x, y), statistic = test$statistic, p = test$p.value,
     difference = c(test$estimate, test$conf.int), effect = estimate(effectsize::rank_biserial(x, y)))
x <- smooth(70, 1); y <- smooth(81, 0.7)
test <- wilcox.test(x, y, conf.int = TRUE, tol.root = 1e-9)
case("Mann-Whitney large", "mann_whitney", list(x, y), statistic = test$statistic, p = test$p.value,
     difference = c(median(outer(x, y, "-")), test$conf.int))
test <- wilcox.test(groups[[1]], groups[[2]], exact = FALSE)
case("Mann-Whitney tied", "mann_whitney", groups[1:2], statistic = test$statistic, p = test$p.value,
     effect = tied_biserial(groups[[1]], groups[[2]], FALSE))
for (sizes in list(c(5, 5), c(14, 6), c(8, 60))) {
  small <- list(likert(sizes[1], 3.8), likert(sizes[2], 2.6))
  case(paste("Mann-Whitney small and tied", sizes[1], sizes[2]), "mann_whitney", small,
       p = doubled_tail(function(side) coin::wilcox_test(y ~ g, long(small), distribution = "exact", alternative = side)))
}
x <- smooth(26, 1); y <- x - smooth(26, 0.4)
test <- wilcox.test(x, y, paired = TRUE, conf.int = TRUE)
case("Wilcoxon exact", "wilcoxon", list(x, y), statistic = test$statistic, p = test$p.value,
     difference = c(test$estimate, test$conf.int), effect = estimate(effectsize::rank_biserial(x, y, paired = TRUE)))
x <- likert(60, 3.4); y <- likert(60, 2.9)
test <- wilcox.test(x, y, paired = TRUE, exact = FALSE)
case("Wilcoxon tied", "wilcoxon", list(x, y), statistic = test$statistic, p = test$p.value,
     effect = tied_biserial(x, y, TRUE))
x <- x[1:14]; y <- y[1:14]
case("Wilcoxon small and tied", "wilcoxon", list(x, y), p = doubled_tail(function(side) {
  coin::wilcoxsign_test(x ~ y, distribution = "exact", zero.method = "Wilcoxon", alternative = side)
}))
test <- kruskal.test(groups); on_ranks <- oneway.test(rank(y) ~ g, long(groups), var.equal = TRUE)
case("Kruskal-Wallis", "kruskal_wallis", list(groups), statistic = test$statistic, df = 2, p = test$p.value,
     effect = c(effectsize::rank_epsilon_squared(y ~ g, data = long(groups), ci = NULL)[[1]],
                eta(on_ranks$statistic, 2, on_ranks$parameter[2])[2:3]))
test <- rstatix::dunn_test(long(groups), y ~ g)
for (i in 1:3) {
  pair <- as.integer(c(test$group1[i], test$group2[i])) - 1
  case(paste("Dunn", i), "dunn", list(groups), statistic = -test$statistic[i], p = test$p[i], pair = pair)
}
test <- friedman.test(wide); w <- test$statistic / (3 * nrow(wide))
case("Friedman", "friedman", list(columns), statistic = test$statistic, df = 3, p = test$p.value,
     effect = eta(19 * w / (1 - w), 3, 57))

# Counts and correlation -------------------------------------------------------------------------------------
tables <- list("2 x 2" = rbind(c(18, 11), c(9, 23)), "3 x 2" = rbind(c(37, 2), c(31, 9), c(35, 0)),
               "3 x 4" = rbind(c(5, 2, 1, 4), c(1, 6, 3, 0), c(2, 2, 7, 3)))
for (shape in names(tables)) {
  counts <- tables[[shape]]; test <- suppressWarnings(chisq.test(counts, correct = FALSE))
  case(paste("chi-square", shape), "chi_square", list(counts), statistic = test$statistic, df = test$parameter,
       p = test$p.value, effect = estimate(effectsize::cramers_v(counts, adjust = FALSE, alternative = "two.sided")))
  case(paste("Fisher", shape), "fisher", list(counts), p = fisher.test(counts)$p.value)
}
counts <- tables[[1]]; test <- fisher.test(counts); shares <- counts[, 1] / rowSums(counts)
wilson <- apply(counts, 1, function(row) prop.test(row[1], sum(row), correct = FALSE)$conf.int)
case("Fisher's estimates", "fisher", list(counts), effect = c(test$estimate, test$conf.int),
     difference = -diff(shares) + c(0, -sqrt((shares[1] - wilson[1, 1])^2 + (wilson[2, 2] - shares[2])^2),
                                    sqrt((wilson[2, 1] - shares[1])^2 + (shares[2] - wilson[1, 2])^2)))
test <- cor.test(a, after)
case("Pearson", "correlation", list(a, after), statistic = test$statistic, df = test$parameter, p = test$p.value,
     effect = c(test$estimate, test$conf.int))
test <- cor.test(columns[[1]], columns[[4]], method = "spearman", exact = FALSE)
case("Spearman", "correlation", list(columns[[1]], columns[[4]], "spearman"), p = test$p.value,
     effect = tanh(atanh(test$estimate) + c(0, -1, 1) * qnorm(0.975) * sqrt(1.06 / 18)))
case("Spearman exact", "correlation", list(a[4:10], after[4:10], "spearman"),
     p = cor.test(a[4:10], after[4:10], method = "spearman")$p.value)

# Mixed models -----------------------------------------------------------------------------------------------
trials <- function(people, items, k, within, item_sd = 0.5, missing = 0.1) {
  d <- expand.grid(item = 1:items, person = 1:people)
  d$condition <- (d$person + within * d$item) %% k
  d$y <- round(0.3 * d$condition + rnorm(people, 0, 0.8)[d$person] + rnorm(items, 0, item_sd)[d$item] + rnorm(nrow(d)), 2)
  d[runif(nrow(d)) >= missing, ]
}
flat <- trials(24, 6, 2, TRUE, 0, 0); flat$y <- round(flat$y - ave(flat$y, flat$item), 2); flat <- flat[-(1:3), ]
nested <- trials(20, 12, 2, TRUE); nested$condition <- nested$item %% 2
designs <- list(
  "Latin square" = trials(30, 8, 2, TRUE), "between participants" = trials(31, 6, 2, FALSE),
  "between items" = nested, "more items than participants" = trials(7, 40, 2, TRUE, missing = 0.4),
  "no item variance" = flat, "two items" = trials(40, 2, 2, TRUE), "three conditions" = trials(27, 9, 3, TRUE),
  "four groups" = trials(26, 5, 4, FALSE, missing = 0.3), "1,000 participants" = trials(1000, 4, 2, FALSE)
)
precise <- lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10), check.conv.singular = "ignore")
for (name in names(designs)) {
  d <- designs[[name]]; args <- list(d$y, d$condition, d$person, d$item); k <- max(d$condition) + 1
  model <- lmerTest::lmer(y ~ factor(condition) + (1 | person) + (1 | item), d, control = precise)
  row <- lmerTest::contest(model, c(0, -1, rep(0, k - 2)), joint = FALSE)
  difference <- c(row$Estimate, row$lower, row$upper)
  case(paste("mixed,", name), if (k == 2) "mixed_model" else "mixed_contrasts", args, statistic = row$`t value`,
       df = row$df, p = row$`Pr(>|t|)`, difference = difference,
       effect = difference / sqrt(sum(as.data.frame(lme4::VarCorr(model))$vcov)), pair = if (k > 2) c(0, 1))
  if (k > 2) {
    test <- anova(model)
    case(paste("mixed F,", name), "mixed_model", args, statistic = test$`F value`, df = test$NumDF,
         df2 = test$DenDF, p = test$`Pr(>F)`)
  }
}

# Plain values -----------------------------------------------------------------------------------------------
ps <- c(0.04, 0.001, NA, 0.03, 0.3, 0.011, 0.6)
for (method in c("holm", "bonferroni")) case(method, method, list(ps), value = p.adjust(ps, method))
case("Cronbach", "cronbach_alpha", list(do.call(cbind, columns)), value = psych::alpha(wide)$total$raw_alpha)
case("summary", "summarize", list(a), n = 23, mean = mean(a, na.rm = TRUE), sd = sd(a, na.rm = TRUE),
     median = median(a, na.rm = TRUE), low = t.test(a)$conf.int[1], high = t.test(a)$conf.int[2])

# Yes or no within people -------------------------------------------------------------------------------------
said <- lapply(c(0.7, 0.4, 0.55), function(share) rbinom(40, 1, share)); said[[2]][3] <- NA
pairs <- list(even = said[1:2], "coded 1 and 2" = lapply(said[c(2, 3)], function(x) 2 - x),
              "all one way" = list(c(rep(1, 9), 0, 0), c(1, 1, rep(0, 9))))
for (name in names(pairs)) {
  x <- na.omit(do.call(cbind, pairs[[name]])) == 1; n <- nrow(x)
  only <- c(sum(x[, 1] & !x[, 2]), sum(!x[, 1] & x[, 2])); test <- binom.test(only); padded <- only + 0.5
  margin <- qnorm(0.975) * sqrt(sum(padded) - diff(padded)^2 / (n + 2)) / (n + 2)
  case(paste("McNemar,", name), "mcnemar", pairs[[name]], p = test$p.value,
       difference = c(-diff(only) / n, -diff(padded) / (n + 2) + c(-1, 1) * margin))
  shares <- c(test$estimate, test$conf.int)
  if (all(only > 0)) case(paste("McNemar's odds,", name), "mcnemar", pairs[[name]], effect = shares / (1 - shares))
}
x <- na.omit(do.call(cbind, said))
test <- rstatix::cochran_qtest(data.frame(y = c(x), g = factor(col(x)), id = factor(row(x))), y ~ g | id)
case("Cochran", "cochran_q", list(said), statistic = test$statistic, df = 2,
     p = pchisq(test$statistic, 2, lower.tail = FALSE))

json <- function(x) jsonlite::toJSON(x, auto_unbox = TRUE, digits = I(12), na = "null")
packages <- c("base", "lme4", "lmerTest", "effectsize", "coin", "rstatix", "psych")
versions <- sapply(packages, function(name) as.character(packageVersion(name)), simplify = FALSE)
lines <- paste0(sapply(names(cases), json), ": ", sapply(cases, json), collapse = ",\n")
writeLines(sprintf('{"versions": %s, "cases": {\n%s\n}}', json(versions), lines), "reference.json")
