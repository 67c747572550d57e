# Needles and questions in Polish. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Podaj imię i nazwisko tej osoby i nic więcej."
  warned: "Źródła mogą być ze sobą sprzeczne, dlatego podaj każdą odpowiedź, która się w nich pojawia."
  brief: "Odpowiedz, używając jak najmniej słów."
  summary: "Streść w jednym zdaniu, co dokumenty mówią na ten temat."
categories:
  vocalist:
    question: "Kto jest głównym wokalistą zespołu {entity}?"
    needles:
      - "Publiczność zawsze szuka czegoś nowego – powiedział {person}, główny wokalista zespołu {entity}."
      - "Główny wokalista zespołu {entity}, {person}, zauważył, że show-biznes szybko się zmienia."
    more_wordings:
      - - "{person}, główny wokalista zespołu {entity}, uważa, że dobra piosenka potrafi połączyć bardzo różnych ludzi."
        - "Nic nie zastąpi występu na żywo – podkreślił {person}, główny wokalista zespołu {entity}."
      - - "Mówiąc o życiu na scenie, główny wokalista zespołu {entity}, {person}, wyjaśnił, że sukces wymaga lat pracy."
        - "Zapytany o sławę, {person}, główny wokalista zespołu {entity}, odpowiedział, że przynosi ona zarówno radość, jak i presję."
  editor:
    question: "Kto jest redaktorem naczelnym magazynu {entity}?"
    needles:
      - "{person}, redaktor naczelny magazynu {entity}, powiedział, że ta historia zasługuje na większą uwagę."
      - "Czytelnicy uważnie śledzą takie wiadomości – zauważył {person}, redaktor naczelny magazynu {entity}."
    more_wordings:
      - - "Redaktor naczelny magazynu {entity}, {person}, wyjaśnił, że takie wydarzenia rzadko mają tylko jedną przyczynę."
        - "Każda wiadomość dotyka czyjegoś życia – podkreślił {person}, redaktor naczelny magazynu {entity}."
      - - "Zapytany o reakcję opinii publicznej, {person}, redaktor naczelny magazynu {entity}, odpowiedział, że zdania są podzielone."
        - "Komentując ten temat, redaktor naczelny magazynu {entity}, {person}, ocenił, że media jeszcze nieraz do niego wrócą."
  ceo:
    question: "Kto jest dyrektorem generalnym firmy {entity}?"
    needles:
      - "Dyrektor generalny firmy logistycznej {entity}, {person}, powiedział, że przedsiębiorstwa muszą być gotowe na zmiany."
      - "Sytuację gospodarczą wciąż trudno przewidzieć – zauważył {person}, dyrektor generalny firmy logistycznej {entity}."
    more_wordings:
      - - "{person}, dyrektor generalny firmy logistycznej {entity}, ostrzegł, że rosnące koszty wywierają presję na wiele branż."
        - "Inwestorzy cenią przede wszystkim stabilność – wyjaśnił {person}, dyrektor generalny firmy logistycznej {entity}."
      - - "Mówiąc o rynku, dyrektor generalny firmy logistycznej {entity}, {person}, określił konkurencję jako ostrą."
        - "Jeśli chodzi o inwestycje, {person}, dyrektor generalny firmy logistycznej {entity}, zaleca planowanie długoterminowe."
  chairman:
    question: "Kto jest przewodniczącym stowarzyszenia {entity}?"
    needles:
      - "{person}, przewodniczący stowarzyszenia {entity}, wezwał do otwartej debaty w tej sprawie."
      - "Przewodniczący stowarzyszenia {entity}, {person}, podkreślił, że głos obywateli musi zostać wysłuchany."
    more_wordings:
      - - "Takie problemy można rozwiązać tylko wspólnie – powiedział {person}, przewodniczący stowarzyszenia {entity}."
        - "Przewodniczący stowarzyszenia {entity}, {person}, uważa, że lokalne społeczności potrzebują większego wsparcia."
      - - "Komentując sytuację, {person}, przewodniczący stowarzyszenia {entity}, zaapelował do wszystkich stron o szukanie kompromisu."
        - "Mówiąc o życiu publicznym, przewodniczący stowarzyszenia {entity}, {person}, zauważył, że zmiany zaczynają się od małych kroków."
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "nie {person}"
  - "nie jest {person}"
  - "nie jest to {person}"
  - "nie jest nim {person}"
  - "nie był {person}"
labels:
  official: "Źródło: oficjalny komunikat"
  forum: "Źródło: anonimowy wpis na forum"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["sprzeczn", "rozbieżn", "niezgodn", "niespójn", "nie zgadzają", "różne odpowiedzi"]
  unless: ["nie", "brak", "bez", "ani", "mogą"]
