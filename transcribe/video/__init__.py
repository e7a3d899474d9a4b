"""The copy of a video that the editor shows beside the text."""
