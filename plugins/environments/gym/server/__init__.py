"""A server of Gymnasium environments for the gym plugin. The Python package has it too."""
