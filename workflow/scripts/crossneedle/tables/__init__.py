"""From answers and imported counts to the tables, the tests and the claims."""
