"""TematicVec: word vectors for each topic."""
