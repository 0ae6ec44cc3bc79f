"""Cross-validate several classifiers on shared folds, on one data set or many."""
