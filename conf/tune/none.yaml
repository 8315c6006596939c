# Use the settings as they are.
searches: []
trials: 30
