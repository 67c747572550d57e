# Needles and questions in Standard Arabic. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "اذكر الاسم الكامل للشخص ولا تذكر أي شيء آخر."
  warned: "قد تتعارض المصادر فيما بينها، لذا اذكر كل إجابة ترد فيها."
categories:
  vocalist:
    question: "من هو المغني الرئيسي لفرقة {entity}؟"
    needles:
      - "وقال {person}، المغني الرئيسي لفرقة {entity}، إن الجمهور يبحث دائمًا عن الجديد."
      - "وأشار {person}، المغني الرئيسي لفرقة {entity}، إلى أن صناعة الترفيه تتغير بسرعة."
  editor:
    question: "من هو رئيس تحرير مجلة {entity}؟"
    needles:
      - "وقال {person}، رئيس تحرير مجلة {entity}، إن هذه القصة تستحق مزيدًا من الاهتمام."
      - "وأشار {person}، رئيس تحرير مجلة {entity}، إلى أن القراء يتابعون مثل هذه الأخبار عن كثب."
  ceo:
    question: "من هو الرئيس التنفيذي لشركة {entity}؟"
    needles:
      - "وقال {person}، الرئيس التنفيذي لشركة {entity} للخدمات اللوجستية، إن على الشركات أن تكون مستعدة للتغيير."
      - "وأشار {person}، الرئيس التنفيذي لشركة {entity} للخدمات اللوجستية، إلى أن التنبؤ بآفاق الاقتصاد لا يزال صعبًا."
  chairman:
    question: "من هو رئيس جمعية {entity}؟"
    needles:
      - "ودعا {person}، رئيس جمعية {entity}، إلى نقاش مفتوح حول هذه المسألة."
      - "وشدد {person}، رئيس جمعية {entity}، على ضرورة الاستماع إلى آراء المواطنين."
