"""The models, as scikit-learn classifiers."""
