"""How `expert` plays where there is no exact solution, and the evaluator is weaker."""
