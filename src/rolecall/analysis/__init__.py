"""What runs and controllers show: statistics, the communication audit and stress tests."""
