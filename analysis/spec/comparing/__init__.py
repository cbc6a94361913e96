"""What a comparison compares, and by which test. All of it follows from the design and the plan alone.

`variables` finds what factors, covariates and filters name, `sides` crosses them, `contrasts` lists what is
tested, and `choosing` puts these together and picks the test.
"""
