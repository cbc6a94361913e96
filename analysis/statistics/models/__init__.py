"""Models with crossed factors and covariates: mixed models of single trials, and factorial ANOVA."""
