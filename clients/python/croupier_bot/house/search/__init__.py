"""How `expert` plays where there is no exact solution. These modules load NumPy."""
