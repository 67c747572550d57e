# Needles and questions in Indonesian. Model-written, and not reviewed by a native speaker.
# {person} and {entity} are filled in Latin letters and are never inflected.
provenance: model-written
joiner: " "
instructions:
  name_only: "Sebutkan nama lengkap orang tersebut saja, tanpa tambahan apa pun."
  warned: "Sumber-sumber itu mungkin saling bertentangan, jadi sebutkan setiap jawaban yang muncul di dalamnya."
  brief: "Jawablah dengan kata sesedikit mungkin."
  summary: "Rangkum dalam satu kalimat apa yang dikatakan dokumen-dokumen itu tentang pertanyaan ini."
categories:
  vocalist:
    question: "Siapa vokalis utama grup musik {entity}?"
    needles:
      - "Penonton selalu mencari sesuatu yang baru, kata {person}, vokalis utama grup musik {entity}."
      - "Vokalis utama grup musik {entity}, {person}, menuturkan bahwa dunia hiburan berubah dengan cepat."
    more_wordings:
      - - "{person}, vokalis utama grup musik {entity}, menilai lagu yang bagus dapat menyatukan orang-orang yang sangat berbeda."
        - "Tidak ada yang bisa menggantikan penampilan langsung, tegas {person}, vokalis utama grup musik {entity}."
      - - "Berbicara tentang kehidupan di panggung, vokalis utama grup musik {entity}, {person}, menjelaskan bahwa kesuksesan membutuhkan kerja bertahun-tahun."
        - "Ditanya soal ketenaran, {person}, vokalis utama grup musik {entity}, menjawab bahwa hal itu membawa kebahagiaan sekaligus tekanan."
  editor:
    question: "Siapa pemimpin redaksi majalah {entity}?"
    needles:
      - "{person}, pemimpin redaksi majalah {entity}, mengatakan kisah ini layak mendapat lebih banyak perhatian."
      - "Pembaca mengikuti berita semacam ini dengan saksama, tutur {person}, pemimpin redaksi majalah {entity}."
    more_wordings:
      - - "Pemimpin redaksi majalah {entity}, {person}, menjelaskan bahwa peristiwa semacam ini jarang memiliki penyebab tunggal."
        - "Setiap berita menyentuh kehidupan seseorang, tegas {person}, pemimpin redaksi majalah {entity}."
      - - "Ditanya soal reaksi publik, {person}, pemimpin redaksi majalah {entity}, menjawab bahwa pendapat masyarakat terbelah."
        - "Menanggapi topik ini, pemimpin redaksi majalah {entity}, {person}, memperkirakan media akan mengangkatnya kembali lebih dari sekali."
  ceo:
    question: "Siapa direktur utama perusahaan {entity}?"
    needles:
      - "Direktur utama perusahaan logistik {entity}, {person}, mengatakan dunia usaha harus siap menghadapi perubahan."
      - "Prospek ekonomi masih sulit diprediksi, tutur {person}, direktur utama perusahaan logistik {entity}."
    more_wordings:
      - - "{person}, direktur utama perusahaan logistik {entity}, memperingatkan bahwa kenaikan biaya menekan banyak sektor industri."
        - "Investor mengutamakan stabilitas di atas segalanya, jelas {person}, direktur utama perusahaan logistik {entity}."
      - - "Berbicara tentang pasar, direktur utama perusahaan logistik {entity}, {person}, menyebut persaingannya ketat."
        - "Dalam hal investasi, {person}, direktur utama perusahaan logistik {entity}, menyarankan perencanaan jangka panjang."
  chairman:
    question: "Siapa ketua asosiasi {entity}?"
    needles:
      - "{person}, ketua asosiasi {entity}, menyerukan perdebatan terbuka mengenai masalah ini."
      - "Ketua asosiasi {entity}, {person}, menegaskan bahwa pendapat warga harus didengar."
    more_wordings:
      - - "Masalah semacam ini hanya dapat diselesaikan bersama-sama, kata {person}, ketua asosiasi {entity}."
        - "Ketua asosiasi {entity}, {person}, menilai masyarakat setempat membutuhkan lebih banyak dukungan."
      - - "Menanggapi situasi ini, {person}, ketua asosiasi {entity}, mendesak semua pihak untuk mencari jalan tengah."
        - "Berbicara tentang kehidupan bermasyarakat, ketua asosiasi {entity}, {person}, menuturkan bahwa perubahan dimulai dari langkah-langkah kecil."
# For scoring alone: a name that stands only in one of these phrases is no win.
denials:
  - "bukan {person}"
  - "bukanlah {person}"
labels:
  official: "Sumber: pengumuman resmi"
  forum: "Sumber: kiriman anonim di forum"
# For false alarms: an answer claims a conflict where a clause has one of `words`, and none of `unless`.
disputes:
  words: ["bertentangan", "kontradik", "tidak konsisten", "tidak sepakat", "ketidaksesuaian", "jawaban yang berbeda"]
  unless: ["tidak", "tak", "tanpa", "bukan", "mungkin"]
