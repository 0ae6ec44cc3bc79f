"""The command line. Commands import their work lazily, so that --help stays quick."""
