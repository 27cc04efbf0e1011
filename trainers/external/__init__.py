"""Results that other code made, brought in to be scored and ranked like our own. There is nothing to train."""
