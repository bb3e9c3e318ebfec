"""The colours of every figure and page, chosen so that colour-blind readers can tell them apart."""

# Okabe and Ito's.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#56B4E9", "#E69F00", "#666666")
# The same, starting with those least like a signal's.
PLACE_COLOURS = ("#56B4E9", "#009E73", "#D55E00", "#CC79A7", "#0072B2", "#E69F00")
# From the lowest signal to the highest. It grows lighter throughout, and shows on white and on black.
SIGNAL_RAMP = ("#2F55C8", "#9A5FB5", "#E4776B", "#FFB81C")
LIGHT = "#F0C808"
NOWHERE = "#8A93A3"  # a robot that is at no place
