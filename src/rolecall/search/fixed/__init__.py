"""Search over the weights of one fixed network."""
