"""From what a fit is given to the matrices that it trains on, for both fit and partial_fit."""
