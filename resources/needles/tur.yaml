# Needles and questions in Turkish. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Kişinin tam adını yaz, başka hiçbir şey yazma."
  warned: "Kaynaklar birbiriyle çelişebilir, bu nedenle kaynaklarda geçen tüm yanıtları yaz."
categories:
  vocalist:
    question: "{entity} grubunun solisti kimdir?"
    needles:
      - "{entity} grubunun solisti {person}, dinleyicilerin her zaman yeni bir şeyler aradığını söyledi."
      - "{entity} grubunun solisti {person}, gösteri dünyasının hızla değiştiğini belirtti."
  editor:
    question: "{entity} dergisinin genel yayın yönetmeni kimdir?"
    needles:
      - "{entity} dergisinin genel yayın yönetmeni {person}, konunun daha fazla ilgiyi hak ettiğini söyledi."
      - "{entity} dergisinin genel yayın yönetmeni {person}, okurların bu tür haberleri yakından takip ettiğini belirtti."
  ceo:
    question: "{entity} şirketinin CEO'su kimdir?"
    needles:
      - "{entity} adlı lojistik şirketinin CEO'su {person}, işletmelerin değişime hazır olması gerektiğini söyledi."
      - "{entity} adlı lojistik şirketinin CEO'su {person}, ekonominin gidişatını öngörmenin hâlâ zor olduğunu belirtti."
  chairman:
    question: "{entity} derneğinin başkanı kimdir?"
    needles:
      - "{entity} derneğinin başkanı {person}, konunun açıkça tartışılması çağrısında bulundu."
      - "{entity} derneğinin başkanı {person}, vatandaşların görüşlerine kulak verilmesi gerektiğini vurguladı."
