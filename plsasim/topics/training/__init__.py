"""Estimating topics: the plan, the start and EM, in one batch, online or on Dask."""
