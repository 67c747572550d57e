# The two hosts of each category in NTREX-128. `article` is an id of its DOCUMENT_IDS.tsv.
# The needle goes at the end of `paragraph`, the article's line counted from 1 with the headline.
# Each place is outside any quotation, and the next line has no pronoun that the needle's person could capture.
hosts:
  vocalist:
    - {article: bbc.381694, paragraph: 4}
    - {article: bbc.381647, paragraph: 6}
  editor:
    - {article: bbc.381679, paragraph: 5}
    - {article: telegraph.405430, paragraph: 3}
  ceo:
    - {article: scotsman.133804, paragraph: 6}
    - {article: dailymail.co.uk.298644, paragraph: 3}
  chairman:
    - {article: reuters.218882, paragraph: 2}
    - {article: abcnews.306758, paragraph: 6}
