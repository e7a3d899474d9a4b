"""Scripts that fit the weights that ship with Doslova. They use only czech/train."""
