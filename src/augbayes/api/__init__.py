"""The public functions, which join a study to its views."""
