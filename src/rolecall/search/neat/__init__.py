"""NEAT (Stanley and Miikkulainen, 2002). `population` holds the loop and is the place to start reading."""
