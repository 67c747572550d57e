# Needles and questions in Indonesian. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Sebutkan nama lengkap orang tersebut saja, tanpa tambahan apa pun."
  warned: "Sumber-sumber itu mungkin saling bertentangan, jadi sebutkan setiap jawaban yang muncul di dalamnya."
categories:
  vocalist:
    question: "Siapa vokalis utama grup musik {entity}?"
    needles:
      - "Penonton selalu mencari sesuatu yang baru, kata {person}, vokalis utama grup musik {entity}."
      - "Vokalis utama grup musik {entity}, {person}, menuturkan bahwa dunia hiburan berubah dengan cepat."
  editor:
    question: "Siapa pemimpin redaksi majalah {entity}?"
    needles:
      - "{person}, pemimpin redaksi majalah {entity}, mengatakan kisah ini layak mendapat lebih banyak perhatian."
      - "Pembaca mengikuti berita semacam ini dengan saksama, tutur {person}, pemimpin redaksi majalah {entity}."
  ceo:
    question: "Siapa direktur utama perusahaan {entity}?"
    needles:
      - "Direktur utama perusahaan logistik {entity}, {person}, mengatakan dunia usaha harus siap menghadapi perubahan."
      - "Prospek ekonomi masih sulit diprediksi, tutur {person}, direktur utama perusahaan logistik {entity}."
  chairman:
    question: "Siapa ketua asosiasi {entity}?"
    needles:
      - "{person}, ketua asosiasi {entity}, menyerukan perdebatan terbuka mengenai masalah ini."
      - "Ketua asosiasi {entity}, {person}, menegaskan bahwa pendapat warga harus didengar."
