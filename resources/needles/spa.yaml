# Needles and questions in Spanish. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Indica el nombre completo de la persona y nada más."
  warned: "Las fuentes pueden contradecirse, así que indica todas las respuestas que aparezcan en ellas."
categories:
  vocalist:
    question: "¿Quién es el vocalista principal de la banda {entity}?"
    needles:
      - "El público siempre busca algo nuevo, afirmó {person}, el vocalista principal de la banda {entity}."
      - "El vocalista principal de la banda {entity}, {person}, señaló que el mundo del espectáculo está cambiando rápidamente."
  editor:
    question: "¿Quién es el editor jefe de la revista {entity}?"
    needles:
      - "{person}, el editor jefe de la revista {entity}, afirmó que la historia merece más atención."
      - "Los lectores siguen de cerca este tipo de noticias, señaló {person}, el editor jefe de la revista {entity}."
  ceo:
    question: "¿Quién es el director ejecutivo de la empresa {entity}?"
    needles:
      - "El director ejecutivo de la empresa de logística {entity}, {person}, afirmó que las compañías deben estar preparadas para el cambio."
      - "El rumbo de la economía sigue siendo difícil de prever, señaló {person}, el director ejecutivo de la empresa de logística {entity}."
  chairman:
    question: "¿Quién es el presidente de la asociación {entity}?"
    needles:
      - "{person}, el presidente de la asociación {entity}, pidió un debate abierto sobre la cuestión."
      - "El presidente de la asociación {entity}, {person}, subrayó que hay que escuchar la opinión de los ciudadanos."
