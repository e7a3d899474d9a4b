"""The compact model: a small shipped network that times words in any language, without torch."""
