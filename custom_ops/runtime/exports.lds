{ global: Tfa*; local: *; };
