import matplotlib

# On a desktop, a test that draws would otherwise start a window toolkit.
matplotlib.use("agg")
