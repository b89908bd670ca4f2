"""newsmill turns news on the web into language-model text, selected by topic."""
