"""From scores to the article: the rules that make it whole, whatever the weights say."""
