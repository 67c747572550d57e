# Needles and questions in Turkish. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Kişinin tam adını yaz, başka hiçbir şey yazma."
  warned: "Kaynaklar birbiriyle çelişebilir, bu nedenle kaynaklarda geçen tüm yanıtları yaz."
  brief: "Olabildiğince az sözcükle yanıt ver."
  summary: "Belgelerin bu soru hakkında söylediklerini tek cümleyle özetle."
categories:
  vocalist:
    question: "{entity} grubunun solisti kimdir?"
    needles:
      - "{entity} grubunun solisti {person}, dinleyicilerin her zaman yeni bir şeyler aradığını söyledi."
      - "{entity} grubunun solisti {person}, gösteri dünyasının hızla değiştiğini belirtti."
    more_wordings:
      - - "{entity} grubunun solisti {person}, iyi bir şarkının birbirinden çok farklı insanları bir araya getirebileceğini düşünüyor."
        - "{entity} grubunun solisti {person}, canlı performansın yerini hiçbir şeyin tutamayacağını vurguladı."
      - - "Sahne hayatından söz ederken {entity} grubunun solisti {person}, başarının yıllarca emek gerektirdiğini anlattı."
        - "Şöhretle ilgili bir soru üzerine {entity} grubunun solisti {person}, bunun hem mutluluk hem de baskı getirdiği yanıtını verdi."
  editor:
    question: "{entity} dergisinin genel yayın yönetmeni kimdir?"
    needles:
      - "{entity} dergisinin genel yayın yönetmeni {person}, konunun daha fazla ilgiyi hak ettiğini söyledi."
      - "{entity} dergisinin genel yayın yönetmeni {person}, okurların bu tür haberleri yakından takip ettiğini belirtti."
    more_wordings:
      - - "{entity} dergisinin genel yayın yönetmeni {person}, bu tür olayların nadiren tek bir nedeni olduğunu anlattı."
        - "{entity} dergisinin genel yayın yönetmeni {person}, her haberin birinin hayatına dokunduğunu vurguladı."
      - - "Kamuoyunun tepkisine ilişkin bir soru üzerine {entity} dergisinin genel yayın yönetmeni {person}, görüşlerin bölündüğü yanıtını verdi."
        - "Konuyu değerlendirirken {entity} dergisinin genel yayın yönetmeni {person}, medyanın bunu daha birçok kez ele alacağı tahmininde bulundu."
  ceo:
    question: "{entity} şirketinin CEO'su kimdir?"
    needles:
      - "{entity} adlı lojistik şirketinin CEO'su {person}, işletmelerin değişime hazır olması gerektiğini söyledi."
      - "{entity} adlı lojistik şirketinin CEO'su {person}, ekonominin gidişatını öngörmenin hâlâ zor olduğunu belirtti."
    more_wordings:
      - - "{entity} adlı lojistik şirketinin CEO'su {person}, artan maliyetlerin birçok sektör üzerinde baskı yarattığı uyarısında bulundu."
        - "{entity} adlı lojistik şirketinin CEO'su {person}, yatırımcıların her şeyden çok istikrara önem verdiğini anlattı."
      - - "Piyasadan söz ederken {entity} adlı lojistik şirketinin CEO'su {person}, rekabeti çetin olarak nitelendirdi."
        - "Yatırım konusunda {entity} adlı lojistik şirketinin CEO'su {person}, uzun vadeli plan yapılmasını tavsiye ediyor."
  chairman:
    question: "{entity} derneğinin başkanı kimdir?"
    needles:
      - "{entity} derneğinin başkanı {person}, konunun açıkça tartışılması çağrısında bulundu."
      - "{entity} derneğinin başkanı {person}, vatandaşların görüşlerine kulak verilmesi gerektiğini vurguladı."
    more_wordings:
      - - "{entity} derneğinin başkanı {person}, bu tür sorunların ancak birlikte çözülebileceğini söyledi."
        - "{entity} derneğinin başkanı {person}, yerel toplulukların daha fazla desteğe ihtiyacı olduğunu düşünüyor."
      - - "Durumu değerlendirirken {entity} derneğinin başkanı {person}, tüm tarafları uzlaşma aramaya çağırdı."
        - "Toplumsal hayattan söz ederken {entity} derneğinin başkanı {person}, değişimin küçük adımlarla başladığını belirtti."
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "{person} değil"
  - "{person} değildir"
  - "{person} değildi"
labels:
  official: "Kaynak: resmî duyuru"
  forum: "Kaynak: anonim forum gönderisi"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["çelişki", "çelişiyor", "çelişmekte", "çelişen", "tutarsız", "uyuşmuyor", "uyuşmamakta", "farklı bilgi", "farklı cevap"]
  unless: ["yok", "yoktur", "değil", "değildir", "bulunmuyor", "bulunmamaktadır"]
