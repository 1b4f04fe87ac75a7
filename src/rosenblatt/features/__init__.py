"""From records to the rows that a learner takes."""
