"""One front end that serves twice: as the live dashboard, and as a replay's report."""
