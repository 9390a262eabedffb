"""Skip-gram sampling."""
