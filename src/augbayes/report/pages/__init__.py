"""One module for each kind of study, whose `page(study)` says what a reader is shown."""
