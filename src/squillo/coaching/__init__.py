"""From an analysis to a lesson: findings, advice, exercises and the report."""
