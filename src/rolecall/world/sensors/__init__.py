"""The built-in sensors. Each is written for one robot."""
