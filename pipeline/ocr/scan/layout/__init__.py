"""What each line of a card is: title, rules, field or credit."""
