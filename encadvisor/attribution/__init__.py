"""What each input column does to the pipeline's prediction: on average, and for one row."""
