"""Takes a fitted plan out of the notebook: as a data file, as Python source or as SQL."""
