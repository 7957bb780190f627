"""Topic models: one EM engine, and the estimator around it."""
