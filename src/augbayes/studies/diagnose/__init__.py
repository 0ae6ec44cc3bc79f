"""Why naive Bayes and TAN differ on one table, and which of them to use."""
