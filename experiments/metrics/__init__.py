"""What is computed from predictions: accuracies, cells with their verdicts, and paired tests."""
