"""A naive float64 simulator that the tests compare the engine with.

It follows the papers and docs/model.md, one robot at a time, and shares no code with the package.
Keep it that way: it is only worth having while it is independent and simple enough to check by eye.

Paper A is Martins and Urbano; paper B is Chang and Worlanyo. A point is (x, y), a pose is
(x, y, heading) and a wall is a two-sided segment (ax, ay, bx, by). Angles are in radians,
counter-clockwise from +x.
"""
