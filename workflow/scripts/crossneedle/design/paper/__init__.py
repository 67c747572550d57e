"""The preset of Östling and Kurfalı's experiment. Its data is in resources/needles/."""
