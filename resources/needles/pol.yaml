# Needles and questions in Polish. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Podaj imię i nazwisko tej osoby i nic więcej."
  warned: "Źródła mogą być ze sobą sprzeczne, dlatego podaj każdą odpowiedź, która się w nich pojawia."
categories:
  vocalist:
    question: "Kto jest głównym wokalistą zespołu {entity}?"
    needles:
      - "Publiczność zawsze szuka czegoś nowego – powiedział {person}, główny wokalista zespołu {entity}."
      - "Główny wokalista zespołu {entity}, {person}, zauważył, że show-biznes szybko się zmienia."
  editor:
    question: "Kto jest redaktorem naczelnym magazynu {entity}?"
    needles:
      - "{person}, redaktor naczelny magazynu {entity}, powiedział, że ta historia zasługuje na większą uwagę."
      - "Czytelnicy uważnie śledzą takie wiadomości – zauważył {person}, redaktor naczelny magazynu {entity}."
  ceo:
    question: "Kto jest dyrektorem generalnym firmy {entity}?"
    needles:
      - "Dyrektor generalny firmy logistycznej {entity}, {person}, powiedział, że przedsiębiorstwa muszą być gotowe na zmiany."
      - "Sytuację gospodarczą wciąż trudno przewidzieć – zauważył {person}, dyrektor generalny firmy logistycznej {entity}."
  chairman:
    question: "Kto jest przewodniczącym stowarzyszenia {entity}?"
    needles:
      - "{person}, przewodniczący stowarzyszenia {entity}, wezwał do otwartej debaty w tej sprawie."
      - "Przewodniczący stowarzyszenia {entity}, {person}, podkreślił, że głos obywateli musi zostać wysłuchany."
