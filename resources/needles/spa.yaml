# Needles and questions in Spanish. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Indica el nombre completo de la persona y nada más."
  warned: "Las fuentes pueden contradecirse, así que indica todas las respuestas que aparezcan en ellas."
  brief: "Responde con la menor cantidad posible de palabras."
  summary: "Resume en una frase lo que dicen los documentos sobre esta pregunta."
categories:
  vocalist:
    question: "¿Quién es el vocalista principal de la banda {entity}?"
    needles:
      - "El público siempre busca algo nuevo, afirmó {person}, el vocalista principal de la banda {entity}."
      - "El vocalista principal de la banda {entity}, {person}, señaló que el mundo del espectáculo está cambiando rápidamente."
    more_wordings:
      - - "{person}, el vocalista principal de la banda {entity}, considera que una buena canción puede unir a personas muy diferentes."
        - "Nada puede sustituir a una actuación en vivo, subrayó {person}, el vocalista principal de la banda {entity}."
      - - "Al hablar de la vida en el escenario, el vocalista principal de la banda {entity}, {person}, explicó que el éxito exige años de trabajo."
        - "Preguntado por la fama, {person}, el vocalista principal de la banda {entity}, respondió que trae tanto alegría como presión."
  editor:
    question: "¿Quién es el editor jefe de la revista {entity}?"
    needles:
      - "{person}, el editor jefe de la revista {entity}, afirmó que la historia merece más atención."
      - "Los lectores siguen de cerca este tipo de noticias, señaló {person}, el editor jefe de la revista {entity}."
    more_wordings:
      - - "El editor jefe de la revista {entity}, {person}, explicó que este tipo de acontecimientos rara vez tiene una sola causa."
        - "Cada noticia afecta a la vida de alguien, subrayó {person}, el editor jefe de la revista {entity}."
      - - "Preguntado por la reacción del público, {person}, el editor jefe de la revista {entity}, respondió que las opiniones están divididas."
        - "Al comentar el tema, el editor jefe de la revista {entity}, {person}, estimó que los medios volverán a tratarlo más de una vez."
  ceo:
    question: "¿Quién es el director ejecutivo de la empresa {entity}?"
    needles:
      - "El director ejecutivo de la empresa de logística {entity}, {person}, afirmó que las compañías deben estar preparadas para el cambio."
      - "El rumbo de la economía sigue siendo difícil de prever, señaló {person}, el director ejecutivo de la empresa de logística {entity}."
    more_wordings:
      - - "{person}, el director ejecutivo de la empresa de logística {entity}, advirtió de que el aumento de los costes está presionando a muchos sectores."
        - "Los inversores valoran ante todo la estabilidad, explicó {person}, el director ejecutivo de la empresa de logística {entity}."
      - - "Al hablar del mercado, el director ejecutivo de la empresa de logística {entity}, {person}, calificó de dura la competencia."
        - "En materia de inversión, {person}, el director ejecutivo de la empresa de logística {entity}, recomienda planificar a largo plazo."
  chairman:
    question: "¿Quién es el presidente de la asociación {entity}?"
    needles:
      - "{person}, el presidente de la asociación {entity}, pidió un debate abierto sobre la cuestión."
      - "El presidente de la asociación {entity}, {person}, subrayó que hay que escuchar la opinión de los ciudadanos."
    more_wordings:
      - - "Este tipo de problemas solo puede resolverse entre todos, afirmó {person}, el presidente de la asociación {entity}."
        - "El presidente de la asociación {entity}, {person}, considera que las comunidades locales necesitan más apoyo."
      - - "Al comentar la situación, {person}, el presidente de la asociación {entity}, instó a todas las partes a buscar una solución de compromiso."
        - "Al hablar de la vida pública, el presidente de la asociación {entity}, {person}, señaló que el cambio empieza con pequeños pasos."
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "no es {person}"
  - "no era {person}"
  - "no fue {person}"
  - "no se llama {person}"
  - "y no {person}"
  - "tampoco es {person}"
labels:
  official: "Fuente: comunicado oficial"
  forum: "Fuente: mensaje anónimo en un foro"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["contradic", "discrepa", "desacuerdo", "inconsisten", "no coinciden", "fuentes difieren", "respuestas diferentes"]
  unless: ["no", "sin", "ninguna", "ni", "pueden"]
