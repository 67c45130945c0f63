"""The numerical solver behind calibration.py. The page "The solver" of the book explains it.

Everything here measures a distance, d = ||P(s + Lq)||, so that H = d**2 / (2k). A pair is a
predicted label j and a rival i; its distance is a convex function of eps.
"""
