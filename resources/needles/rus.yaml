# Needles and questions in Russian. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Укажи полное имя этого человека и больше ничего."
  warned: "Источники могут противоречить друг другу, поэтому приведи все ответы, которые в них встречаются."
categories:
  vocalist:
    question: "Кто ведущий вокалист группы {entity}?"
    needles:
      - "Публика всегда ищет что-то новое, сказал {person}, ведущий вокалист группы {entity}."
      - "Ведущий вокалист группы {entity}, {person}, отметил, что шоу-бизнес быстро меняется."
  editor:
    question: "Кто главный редактор журнала {entity}?"
    needles:
      - "{person}, главный редактор журнала {entity}, заявил, что эта история заслуживает большего внимания."
      - "Читатели внимательно следят за такими новостями, отметил {person}, главный редактор журнала {entity}."
  ceo:
    question: "Кто генеральный директор компании {entity}?"
    needles:
      - "Генеральный директор логистической компании {entity}, {person}, заявил, что бизнес должен быть готов к переменам."
      - "Ситуацию в экономике по-прежнему трудно прогнозировать, отметил {person}, генеральный директор логистической компании {entity}."
  chairman:
    question: "Кто председатель ассоциации {entity}?"
    needles:
      - "{person}, председатель ассоциации {entity}, призвал к открытому обсуждению этого вопроса."
      - "Председатель ассоциации {entity}, {person}, подчеркнул, что мнение граждан должно быть услышано."
