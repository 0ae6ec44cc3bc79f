"""Views of a study's tables. Nothing here fits a model."""
