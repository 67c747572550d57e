# Needles and questions in Serbian (Cyrillic). Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Наведи пуно име и презиме те особе и ништа друго."
  warned: "Извори могу бити међусобно противречни, зато наведи сваки одговор који се у њима појављује."
categories:
  vocalist:
    question: "Ко је главни певач бенда {entity}?"
    needles:
      - "Публика увек тражи нешто ново, рекао је {person}, главни певач бенда {entity}."
      - "Главни певач бенда {entity}, {person}, приметио је да се шоу-бизнис брзо мења."
  editor:
    question: "Ко је главни уредник часописа {entity}?"
    needles:
      - "{person}, главни уредник часописа {entity}, рекао је да ова прича заслужује више пажње."
      - "Читаоци помно прате овакве вести, приметио је {person}, главни уредник часописа {entity}."
  ceo:
    question: "Ко је генерални директор компаније {entity}?"
    needles:
      - "Генерални директор логистичке компаније {entity}, {person}, рекао је да предузећа морају бити спремна на промене."
      - "Привредна кретања је и даље тешко предвидети, приметио је {person}, генерални директор логистичке компаније {entity}."
  chairman:
    question: "Ко је председник удружења {entity}?"
    needles:
      - "{person}, председник удружења {entity}, позвао је на отворену расправу о том питању."
      - "Председник удружења {entity}, {person}, нагласио је да се мишљење грађана мора чути."
